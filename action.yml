name: chartgate
description: Stop a broken Helm chart before it ships
branding:
  icon: shield
  color: blue

inputs:
  command:
    description: check, lint, diff, plan, coverage or merge
    default: check
  args:
    description: Paths and flags for the command. Quotes group words; nothing is expanded.
    default: ""
  working-directory:
    description: Where to run, from the repository's root
    default: .
  comment:
    description: "Keep one updated comment on the pull request. Needs `pull-requests: write`."
    default: "false"
  sarif:
    description: "Upload the findings to code scanning. Needs `security-events: write`."
    default: "false"
  cache:
    description: Keep chartgate's cache between runs
    default: "true"
  name:
    description: Tells apart the comments, code scanning uploads and caches of several uses in one repository
    default: chartgate
  token:
    description: The token for the comment and for code scanning
    default: ${{ github.token }}

outputs:
  exit-code:
    description: 0 if the gate holds, 1 for findings, 2 if it could not run
    value: ${{ steps.gate.outputs.exit-code }}
  reports:
    description: A folder with report.json, report.md, report.html and report.sarif
    value: ${{ steps.gate.outputs.reports }}

runs:
  using: composite
  steps:
    - name: Install chartgate
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: |
        export CHARTGATE_REPOSITORY=${CHARTGATE_REPOSITORY:-${ACTION_REPOSITORY:+$GITHUB_SERVER_URL/$ACTION_REPOSITORY}}
        sh "$GITHUB_ACTION_PATH/scripts/install" "$RUNNER_TEMP/chartgate-bin"
        echo "$RUNNER_TEMP/chartgate-bin" >>"$GITHUB_PATH"

    - name: Install kustomize and helmfile
      if: inputs.command == 'plan'
      shell: bash
      run: sh "$GITHUB_ACTION_PATH/scripts/install-gitops-tools" "$RUNNER_TEMP/chartgate-bin"

    - name: Restore the cache
      id: cache
      if: inputs.cache == 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/chartgate-cache/chartgate
        key: chartgate-${{ runner.os }}-${{ inputs.name }}-${{ github.sha }}
        restore-keys: chartgate-${{ runner.os }}-${{ inputs.name }}-

    - name: Run chartgate
      id: gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ARGS: ${{ inputs.args }}
        XDG_CACHE_HOME: ${{ runner.temp }}/chartgate-cache
      run: sh "$GITHUB_ACTION_PATH/scripts/with-helm" bash "$GITHUB_ACTION_PATH/scripts/action/gate"

    - name: Save the cache
      if: inputs.cache == 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/chartgate-cache/chartgate
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - name: Comment on the pull request
      if: inputs.comment == 'true' && github.event.pull_request.number
      shell: bash
      env:
        COMMENT_NAME: ${{ inputs.name }}
        GITHUB_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        REPORTS: ${{ steps.gate.outputs.reports }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/comment" "$REPORTS/report.md"

    - name: Upload to code scanning
      if: inputs.sarif == 'true' && steps.gate.outputs.sarif
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.gate.outputs.sarif }}
        category: ${{ inputs.name }}
        token: ${{ inputs.token }}

    - name: Pass or fail
      shell: bash
      env:
        EXIT_CODE: ${{ steps.gate.outputs.exit-code }}
      run: exit "$EXIT_CODE"
