# Copy to .github/workflows/, and replace OWNER/skillgauge@main with the repository and commit that you use.
# Measures what has no current measurement, and commits the results.
name: Measure

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: write

concurrency: measure

jobs:
  bench:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          ref: main
          fetch-depth: 0
      - id: bench
        uses: OWNER/skillgauge@main
        with:
          command: bench
          model: anthropic:claude-haiku-4-5
          max-cost: 20
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      # An incomplete run has still measured some skills.
      - if: always() && (steps.bench.outputs.exit-code == '0' || steps.bench.outputs.exit-code == '3')
        name: Commit the measurements
        run: |
          git ls-files -z --others --modified -- measurements modellens.lock | xargs -0 -r git add --
          if git diff --cached --quiet; then exit 0; fi
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git commit -m "Update measurements"
          git pull --rebase
          git push
