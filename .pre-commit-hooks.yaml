- id: syncmend
  name: syncmend
  description: Fail if an Argo CD app can't finish its sync on an empty cluster.
  language: golang
  entry: syncmend scan
  args: [--offline]
  # Any file can be a chart's or a generator's input, and a deleted one can break an app too.
  always_run: true
  pass_filenames: false
