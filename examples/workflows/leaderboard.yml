# Copy to .github/workflows/, and replace OWNER/skillgauge@main with the repository and commit that you use.
# In the repository's settings, set the source of Pages to GitHub Actions.
name: Leaderboard

on:
  push:
    branches: [main]
  # A commit that a workflow pushes starts no other workflow.
  workflow_run:
    workflows: [Measure]
    types: [completed]
  # Core lapses with age, so the site can change when the library does not.
  schedule:
    - cron: "17 4 * * *"
  workflow_dispatch:

permissions:
  contents: read
  pages: write
  id-token: write

concurrency: leaderboard

jobs:
  publish:
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - id: pages
        uses: actions/configure-pages@v6
      - id: site
        uses: OWNER/skillgauge@main
        with:
          command: site
          site-url: ${{ steps.pages.outputs.base_url }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: ${{ steps.site.outputs.site }}
          include-hidden-files: true # Without it, .well-known/ is left out and nothing can be installed.
      - id: deploy
        uses: actions/deploy-pages@v5
