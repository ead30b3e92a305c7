# The URL by which the Applications name this repo. In a clone, its git remote would say so.
repoAliases:
  - https://github.com/example/gitops.git
