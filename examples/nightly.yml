# A nightly campaign for GitHub Actions. Copy it to .github/workflows/. docs/nightly.md explains it.
name: gradsmith nightly

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:

concurrency: gradsmith-nightly

env:
  GRADSMITH: ./source # what pip installs: this repository, or a URL such as git+https://HOST/OWNER/gradsmith
  OPTIONS: --target swift --time 5h --known shipped # a job may take 6 hours
  HISTORY_BRANCH: gradsmith-findings # every night's findings; write `// issue:` lines there

defaults:
  run:
    shell: bash

jobs:
  shard:
    runs-on: ubuntu-latest
    container: swift:6.3.1-noble
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
        with:
          path: source
      - name: Install gradsmith
        run: |
          apt-get update -q && apt-get install -qy python3-venv
          python3 -m venv venv && venv/bin/pip install "$GRADSMITH"
      - name: Fetch the findings so far
        run: |
          mkdir history
          if git -C source ls-remote --exit-code --heads origin "$HISTORY_BRANCH"; then
            git -C source fetch --depth 1 origin "$HISTORY_BRANCH"
            git -C source archive FETCH_HEAD:findings | tar -x -C history
          fi
      - name: Run
        timeout-minutes: 330
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        run: |
          # The first shard works in the history itself, and so finishes what earlier nights left unreduced.
          if [ "$SHARD" = 1 ]; then mv history out; known=out; else known=history; fi
          read -ra options <<< "$OPTIONS"
          venv/bin/gradsmith run "${options[@]}" --seed "$GITHUB_RUN_ID" --shard "$SHARD/$SHARDS" --known "$known" --out out
      - uses: actions/upload-artifact@v5
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: out
          overwrite: true

  merge:
    needs: shard
    if: always()
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          path: source
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          path: shards
      - name: Install gradsmith
        run: python3 -m venv venv && venv/bin/pip install "$GRADSMITH"
      - name: Merge and report
        run: |
          if git -C source ls-remote --exit-code --heads origin "$HISTORY_BRANCH"; then
            git -C source fetch --depth 1 origin "$HISTORY_BRANCH"
            git -C source worktree add --detach ../history FETCH_HEAD
          else
            git -C source worktree add --detach ../history
            git -C history switch --orphan "$HISTORY_BRANCH"
          fi
          mapfile -t folders < <(find shards -maxdepth 2 -name gradsmith.json -printf '%h\n')
          # The shards' own jobs fail for what is new tonight. Here it matters only that the merge ends, with a summary.
          venv/bin/gradsmith merge "${folders[@]}" --out history/findings --json > merged.json || [ -s merged.json ]
          venv/bin/gradsmith report history/findings --out report
          cat report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v5
        if: always()
        with:
          name: report
          path: report
          overwrite: true
      - name: Keep the findings
        working-directory: history
        run: |
          git add --all
          git -c user.name=gradsmith -c user.email=gradsmith@example.invalid commit --allow-empty -qm "Add the night of $(date -I)"
          git push origin "HEAD:refs/heads/$HISTORY_BRANCH"
