name: skillgauge
description: Check a library of Agent Skills, gate a pull request on measured results, or build its leaderboard.
branding:
  icon: bar-chart-2
  color: green

inputs:
  command:
    description: check, gate (measure what a pull request changed), bench (measure the library) or site.
    default: check
  path:
    description: The library, or a part of it.
    default: .
  model:
    description: The model to measure on, or to rank on. By default the library's profile, else the embedded model.
    default: ""
  judge:
    description: The model that compares answers. By default the model itself.
    default: ""
  base-url:
    description: For gate and bench, the model's server.
    default: ""
  max-cost:
    description: For gate and bench, the most to spend, in US dollars.
    default: ""
  max-calls:
    description: For gate and bench, the most calls to make.
    default: ""
  base:
    description: For gate, the ref that the change is measured from. By default the pull request's base.
    default: ${{ github.base_ref && format('origin/{0}', github.base_ref) || github.event.merge_group.base_sha }}
  against:
    description: For gate, what a changed skill is compared with. By default its version at the base; none means no skill.
    default: ""
  fail-on:
    description: For gate, worse also fails a change that is worse on its own suite, however few its tasks.
    default: ""
  margin:
    description: For gate and bench, the largest difference on the suite that counts as the same. By default 15 points.
    default: ""
  fail-on-incomplete:
    description: For gate and bench, whether an outage or a reached cap (exit code 3) fails the step.
    default: "true"
  cache:
    description: For gate and bench, whether to keep the trial store in the Actions cache, so that no reply is paid for twice.
    default: "true"
  comment:
    description: >-
      For gate and bench, true keeps one comment on the pull request up to date, which takes pull-requests: write.
      In a matrix, give each job a name of its own instead.
    default: "false"
  github-token:
    description: The token that writes the comment.
    default: ${{ github.token }}
  site-url:
    description: For site, the address at which it will be published.
    default: ""
  installs:
    description: For site, the address of a running skillgauge serve, for install counts.
    default: ""
  args:
    description: More arguments for the command, one on each line, such as --min-f1=85.
    default: ""

outputs:
  exit-code:
    description: 0 done, 1 a check or the gate failed, 2 unusable input, 3 incomplete.
    value: ${{ steps.run.outputs.exit-code }}
  markdown:
    description: The path of the Markdown report, which is also in the job's summary.
    value: ${{ steps.run.outputs.markdown }}
  junit:
    description: For gate and bench, the path of the JUnit report.
    value: ${{ steps.run.outputs.junit }}
  site:
    description: For site, the path of the folder to publish.
    value: ${{ steps.run.outputs.site }}

# No expression is ever part of a script's text: inputs reach it as environment variables.
runs:
  using: composite
  steps:
    - id: plan
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/plan.sh"
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_JUDGE: ${{ inputs.judge }}
        INPUT_CACHE: ${{ inputs.cache }}
        INPUT_ARGS: ${{ inputs.args }}

    - if: steps.plan.outputs.needs-node == 'true'
      uses: actions/setup-node@v6
      with:
        node-version: 22
        package-manager-cache: false

    - id: build
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/build.sh"
      env:
        EDITION: ${{ steps.plan.outputs.edition }}

    - if: steps.plan.outputs.store != ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.plan.outputs.store }}
        key: ${{ steps.plan.outputs.cache-key }}
        restore-keys: skillgauge-trials-

    - id: run
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/run.sh"
      env:
        SKILLGAUGE_CLI: ${{ steps.build.outputs.cli }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_JUDGE: ${{ inputs.judge }}
        INPUT_BASE_URL: ${{ inputs.base-url }}
        INPUT_MAX_COST: ${{ inputs.max-cost }}
        INPUT_MAX_CALLS: ${{ inputs.max-calls }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_MARGIN: ${{ inputs.margin }}
        INPUT_FAIL_ON_INCOMPLETE: ${{ inputs.fail-on-incomplete }}
        INPUT_SITE_URL: ${{ inputs.site-url }}
        INPUT_INSTALLS: ${{ inputs.installs }}
        INPUT_ARGS: ${{ inputs.args }}

    # A failed or cancelled run has paid for its replies too.
    - if: always() && steps.plan.outputs.store != '' && steps.run.outcome != 'skipped'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.plan.outputs.store }}
        key: ${{ steps.plan.outputs.cache-key }}

    # A run that failed replaces the last one's comment too. No other step sees the token.
    - id: comment
      if: ${{ !cancelled() && inputs.comment != 'false' && steps.run.outcome != 'skipped' }}
      shell: bash
      run: node "$GITHUB_ACTION_PATH/.github/action/comment.mjs"
      env:
        REPORT: ${{ steps.run.outputs.markdown }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
