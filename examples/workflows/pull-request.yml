# Copy to .github/workflows/, and replace OWNER/skillgauge@main with the repository and commit that you use.
name: Skills

on: pull_request

permissions:
  contents: read

concurrency:
  group: skills-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # Core needs each skill's date.
          persist-credentials: false
      - uses: OWNER/skillgauge@main
        with:
          command: check

  gate:
    needs: check
    # A fork's pull request gets no secrets. Push it to a branch here once you have read it.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # For the comment.
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # The gate reads each skill as it was at the base.
          persist-credentials: false
      - id: gate
        uses: OWNER/skillgauge@main
        with:
          command: gate
          model: anthropic:claude-haiku-4-5
          max-cost: 5
          comment: true
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - if: always() && steps.gate.outputs.junit != ''
        uses: actions/upload-artifact@v7
        with:
          name: skillgauge-junit
          path: ${{ steps.gate.outputs.junit }}
