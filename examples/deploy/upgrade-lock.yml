# Copy this to .github/workflows/ in the team's repository, and allow Actions to create
# pull requests in its settings. It keeps one pull request open with the newest lock.
name: Upgrade the lock

on:
  schedule:
    - cron: "17 * * * *" # a recall waits for this run, and for the review
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

concurrency: upgrade-lock

env:
  HERMES_DISTRO_VERSION: latest # pin a tag or a commit
  FLEET_HERMES_VERSION: 0.18.2 # releases that need another Hermes are passed over
  BRANCH: upgrade-lock

jobs:
  upgrade:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - name: Install hermes-distro
        run: go install "github.com/hermesdistro/hermes-distro/cmd/hermes-distro@$HERMES_DISTRO_VERSION"
      # For private sources, give git read access to them before this step. A new
      # signer or a moved tag fails it: lock those by hand, with the --accept flag.
      - name: Lock the newest releases
        run: hermes-distro lock --upgrade --markdown --hermes-version "$FLEET_HERMES_VERSION" > "$RUNNER_TEMP/review.md"
      - name: Open, update or close the pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          open=$(gh pr list --head "$BRANCH" --json number,isCrossRepository --jq '.[] | select(.isCrossRepository | not) | .number')
          git add hermes-team.lock
          if git diff --cached --quiet; then
            if [ -n "$open" ]; then gh pr close "$open" --delete-branch; fi
            exit 0
          fi
          # Pushing the same files again would dismiss an approval.
          if ! git fetch --quiet --depth=1 origin "$BRANCH" || ! git diff --cached --quiet FETCH_HEAD; then
            git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
              commit --quiet --message "Upgrade the team's lock"
            git push --quiet --force origin "HEAD:refs/heads/$BRANCH"
          fi
          if [ -n "$open" ]; then
            gh pr edit "$open" --body-file "$RUNNER_TEMP/review.md"
          else
            gh pr create --head "$BRANCH" --title "Upgrade the team's lock" --body-file "$RUNNER_TEMP/review.md"
          fi
