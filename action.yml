name: wintriage
description: Label and answer "cannot build on Windows" issues, with no server.
branding:
  icon: tag
  color: blue

inputs:
  task:
    description: >-
      issue, index, backlog-dry-run, backlog-apply or undo. By default, issue and comment events
      triage their issue, and a schedule updates the thread index.
    required: false
  issue:
    description: For the task issue, the number of an issue to re-triage.
    required: false
  since:
    description: For the backlog tasks, leave out issues filed before this day (YYYY-MM-DD).
    required: false
  run:
    description: For the task undo, the id of the workflow run that applied the backlog.
    required: false

# No `run:` here holds an expression: values reach the shell only as variables.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false

    - name: Install wintriage
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        rm -rf "$RUNNER_TEMP/wintriage"
        "$PYTHON" -I -m venv "$RUNNER_TEMP/wintriage/venv"
        "$RUNNER_TEMP/wintriage/venv/bin/python" -I -m pip install --quiet --no-compile \
          --disable-pip-version-check --requirement requirements.txt

    - name: Restore the thread index
      if: ${{ !startsWith(inputs.task, 'backlog') && inputs.task != 'undo' }}
      continue-on-error: true
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/wintriage/cache
        key: wintriage-index-v1-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: wintriage-index-v1-

    - name: Fetch the journal
      if: ${{ inputs.task == 'undo' }}
      continue-on-error: true # The next step says what is missing.
      uses: actions/download-artifact@v7
      with:
        run-id: ${{ inputs.run }}
        pattern: wintriage-backlog-apply-*
        path: ${{ runner.temp }}/wintriage/undo
        github-token: ${{ github.token }}

    - id: wintriage
      name: Run wintriage
      shell: bash
      env:
        GITHUB_TOKEN: ${{ github.token }}
        INPUT_TASK: ${{ inputs.task }}
        INPUT_ISSUE: ${{ inputs.issue }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_RUN: ${{ inputs.run }}
      run: exec "$RUNNER_TEMP/wintriage/venv/bin/python" -I -m wintriage action

    - name: Save the thread index
      if: >-
        ${{ !cancelled() && steps.wintriage.outputs.index == 'updated'
        && (github.event_name == 'schedule' || github.event_name == 'workflow_dispatch') }}
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/wintriage/cache
        key: wintriage-index-v1-${{ github.run_id }}-${{ github.run_attempt }}

    - name: Upload the report and the journal
      if: ${{ always() && startsWith(inputs.task, 'backlog') }}
      uses: actions/upload-artifact@v7
      with:
        name: wintriage-${{ inputs.task }}-${{ github.run_attempt }}
        # The whole folder: after a kill, the journal's last writes are in a file beside it.
        path: ${{ runner.temp }}/wintriage/artifact
        if-no-files-found: ignore
