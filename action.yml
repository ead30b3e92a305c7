name: syncmend
description: Find why an Argo CD app is stuck, and open one draft pull request with the smallest edit that cures it.
branding:
  icon: git-pull-request
  color: orange

inputs:
  token:
    description: A token that may write contents, pull requests and issues. With an App's token, the pull request starts your other workflows.
    default: ${{ github.token }}
  path:
    description: The folder to scan, relative to the workspace.
    default: .
  base:
    description: The branch that is checked out, and that pull requests go into. The default is the branch that the workflow runs on.
  dry-run:
    description: Report in the log and the summary, and change nothing on GitHub.
    default: "false"
  label:
    description: The label that hands an issue to syncmend. The default is bot.label in .syncmend.yaml, or argo-autofix.
  allowed-bots:
    description: Bots that may add the label, separated by commas, besides bot.allowedBots in .syncmend.yaml.
  max-open-prs:
    description: How many of syncmend's pull requests may be open. The default is bot.maxOpenPRs in .syncmend.yaml, or 5.
  level:
    description: The weakest verdict that is patched, and that fails the check of a pull request (blocks, latches or heals).
  offline:
    description: Fetch no remote chart or repo.
    default: "false"
  render-cache:
    description: A folder, for actions/cache to carry, that keeps the renders which hold no secret. The value off keeps no render at all.
  app:
    description: On workflow_dispatch, the stuck app. The default is the workflow's input of this name.
  evidence:
    description: On workflow_dispatch, an error text or an Application with its status. The default is the workflow's input of this name.
  argocd-server:
    description: The Argo CD to ask which apps are stuck and which are healthy. Without it, schedule uses the kubeconfig.
  argocd-token:
    description: A token for argocd-server that may get applications.
  argocd-ca:
    description: The certificate of argocd-server, if the runner doesn't trust it. Give the PEM text, or a file's path.
  stuck-after:
    description: On schedule, how long an app may be unsynced or unhealthy before it counts as stuck.
  rehearse:
    description: Try each patch on a throwaway real Argo CD first, and withhold one that it refutes. Linux only.
    default: "false"
  tools:
    description: With rehearse, the folder that holds Argo CD, Kubernetes and the other programs. The default is PATH.
  explain:
    description: Add a language model's explanation. It needs SYNCMEND_EXPLAIN_MODEL, and OPENAI_API_KEY or OPENAI_BASE_URL, in env.
    default: "false"
  version:
    description: The release to run. The default is the tag at which the Action is used; at any other ref it is built from source, once.
  releases-url:
    description: Where releases are downloaded from, for a mirror. A fork or a copy of the Action uses its own releases.
    default: https://github.com/syncmend/syncmend/releases/download

outputs:
  result:
    description: What happened, such as opened, unchanged, advised, ignored, passed or faults-added.
    value: ${{ steps.run.outputs.result }}
  pull-request-number:
    description: The number of the pull request for the incident's cause, if there is one.
    value: ${{ steps.run.outputs.pull-request-number }}
  pull-request-url:
    description: The address of that pull request.
    value: ${{ steps.run.outputs.pull-request-url }}
  findings:
    description: The number of findings. In the check of a pull request, of those that it adds.
    value: ${{ steps.run.outputs.findings }}
  report-file:
    description: A file with those findings as JSON.
    value: ${{ steps.run.outputs.report-file }}
  sarif-file:
    description: A file with those findings as SARIF.
    value: ${{ steps.run.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - id: download
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/internal/action/install.sh" download
      env:
        SYNCMEND_VERSION: ${{ inputs.version }}
        SYNCMEND_ACTION_REF: ${{ github.action_ref }}
        SYNCMEND_ACTION_REPOSITORY: ${{ github.action_repository }}
        SYNCMEND_RELEASES_URL: ${{ inputs.releases-url }}
    # An organization that demands pinned actions refuses this whole Action over one that isn't, even in a skipped step.
    - id: cache
      if: steps.download.outputs.binary == ''
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.download.outputs.cache-path }}
        key: ${{ steps.download.outputs.cache-key }}
    - if: steps.download.outputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/setup-go@924ae3a1cded613372ab5595356fb5720e22ba16 # v6.5.0
      with:
        go-version: "1.26"
        check-latest: true
        cache: false
    - id: build
      if: steps.download.outputs.binary == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/internal/action/install.sh" build
      env:
        SYNCMEND_CACHE_PATH: ${{ steps.download.outputs.cache-path }}
    # It is saved before the run, so that a check that fails doesn't cost the next job a build.
    - if: steps.download.outputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.download.outputs.cache-path }}
        key: ${{ steps.download.outputs.cache-key }}
    - id: run
      shell: bash
      run: '"$SYNCMEND_BINARY" action'
      env:
        SYNCMEND_BINARY: ${{ steps.download.outputs.binary || steps.build.outputs.binary }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_DRY_RUN: ${{ inputs.dry-run }}
        INPUT_LABEL: ${{ inputs.label }}
        INPUT_ALLOWED_BOTS: ${{ inputs.allowed-bots }}
        INPUT_MAX_OPEN_PRS: ${{ inputs.max-open-prs }}
        INPUT_LEVEL: ${{ inputs.level }}
        INPUT_OFFLINE: ${{ inputs.offline }}
        INPUT_RENDER_CACHE: ${{ inputs.render-cache }}
        INPUT_APP: ${{ inputs.app }}
        INPUT_EVIDENCE: ${{ inputs.evidence }}
        INPUT_ARGOCD_SERVER: ${{ inputs.argocd-server }}
        INPUT_ARGOCD_TOKEN: ${{ inputs.argocd-token }}
        INPUT_ARGOCD_CA: ${{ inputs.argocd-ca }}
        INPUT_STUCK_AFTER: ${{ inputs.stuck-after }}
        INPUT_REHEARSE: ${{ inputs.rehearse }}
        INPUT_TOOLS: ${{ inputs.tools }}
        INPUT_EXPLAIN: ${{ inputs.explain }}
