# Copy this to .github/workflows/sizes.yml in the repository that your cluster is deployed from; docs/write-sizes.md has the details.
name: Sizes

on:
  schedule:
    - cron: '17 6 * * 1'
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

concurrency: sizes

env:
  # This cluster's overlay, its folder of manifests or its cdk8s app.
  TARGET: clusters/prod
  BRANCH: sizes/prod

jobs:
  recommend:
    # It must reach Prometheus, and have git, gh, and kustomize or kubectl.
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      # package.json names cdk8s-efficiency.
      - run: npm ci

      # For a cdk8s app, run `npx cdk8s synth` in its folder before and after this step.
      - name: Write the sizes
        run: npx --no-install cdk8s-efficiency recommend --write "$TARGET" --format markdown > "$RUNNER_TEMP/sizes.md"
        env:
          PROMETHEUS_URL: ${{ vars.PROMETHEUS_URL }}
          PROMETHEUS_TOKEN: ${{ secrets.PROMETHEUS_TOKEN }}

      # A pull request that this token opens starts no workflow, so the check is here.
      - run: npx --no-install cdk8s-efficiency check "$TARGET"

      - name: Open, update or close the pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          open=$(gh pr list --head "$BRANCH" --json number,isCrossRepository --jq 'map(select(.isCrossRepository | not))[0].number // empty')
          git add -- "$TARGET"
          if git diff --cached --quiet; then
            [ -z "$open" ] || gh pr close "$open" --comment 'The sizes fit again.'
            exit 0
          fi
          git switch --force-create "$BRANCH"
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --message 'Fit requests to use'
          gh auth setup-git
          git push --force origin "$BRANCH"
          if [ -n "$open" ]; then
            gh pr edit "$open" --body-file "$RUNNER_TEMP/sizes.md"
          else
            gh pr create --head "$BRANCH" --title 'Fit requests to use' --body-file "$RUNNER_TEMP/sizes.md"
          fi
