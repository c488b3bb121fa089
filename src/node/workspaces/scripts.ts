// Shell scripts that run in a clone, inside the sandbox. They get BRANCH, and SHOWN: the commits that
// the clone began with. Nothing that they print is trusted.

export const PRELUDE = `
export GIT_EDITOR=true GIT_CONFIG_COUNT=4 GIT_NO_REPLACE_OBJECTS=1
export GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=/dev/null
export GIT_CONFIG_KEY_1=core.fsmonitor GIT_CONFIG_VALUE_1=false
export GIT_CONFIG_KEY_2=commit.gpgSign GIT_CONFIG_VALUE_2=false
export GIT_CONFIG_KEY_3=core.quotePath GIT_CONFIG_VALUE_3=false
ref=refs/heads/$BRANCH
# The newest commit of the session's own that these revisions reach.
own() { git rev-list --ignore-missing -1 "$@" --not $SHOWN --; }
# A session that only went to look at another commit has left its work on a branch.
only_looking() { [ -z "$(own HEAD)" ] || git merge-base --is-ancestor HEAD "$ref" 2>/dev/null; }
left_work() {
  own "$ref" | grep . || own --branches | grep . || git rev-parse -q --verify "$ref" || :
}
`;

/** No process of the session runs any more, so every lock is stale, and so is a `BRING` that was begun. */
export const UNLOCK = `
find .git -name objects -prune -o -name '*.lock' -exec rm -f {} + 2>/dev/null || :
if [ -f .git/MUSTER_BEFORE ]; then
  git reset -q --hard $(cat .git/MUSTER_BEFORE) || :
  rm .git/MUSTER_BEFORE
fi`;

/**
 * Commits what is left under MESSAGE, and ends on the task's branch. Prints a word for each oddity
 * that it met, then `head` and the last commit.
 */
export const COMMIT = `${PRELUDE}
${UNLOCK}
[ -f .git/HEAD ] || git init -q -b "$BRANCH"

# Git would record a repository that the session made in here as a bare reference, and lose its files.
stage() {
  git ls-files --others --exclude-standard | while IFS= read -r entry; do
    case $entry in */) mv -- "$entry.git" "$(mktemp -d .git/nested.XXXXXX)" ;; esac
  done
  git add --all
}

if [ -f .git/rebase-apply/applying ]; then git am --quit; fi
[ ! -f .git/MERGE_HEAD ] || echo unfinished
rounds=0
while [ -d .git/rebase-merge ] || [ -d .git/rebase-apply ]; do
  echo unfinished
  rounds=$((rounds + 1))
  stage
  if [ $rounds -gt 200 ]; then git rebase --quit; else git rebase --continue >/dev/null 2>&1 || :; fi
done

read -r head <.git/HEAD
if [ "$head" != "ref: $ref" ]; then
  if only_looking; then
    work=$(left_work)
    [ -z "$work" ] || git checkout -q --detach "$work" 2>/dev/null || {
      echo unfinished
      git reset -q && git checkout -q --merge --detach "$work"
    }
  fi
  [ -z "$(own "$ref" ^HEAD)" ] || echo diverged
  if git rev-parse -q --verify HEAD >/dev/null; then git update-ref "$ref" HEAD; fi
  git symbolic-ref HEAD "$ref"
fi

stage
if [ -f .git/MERGE_HEAD ] || ! git diff --cached --quiet; then
  git commit -q --cleanup=whitespace -m "$MESSAGE" >&2
fi
echo head $(git rev-parse -q --verify HEAD || :)
`;

/** Prints the session's commits as a bundle, or nothing if it has none. */
export const BUNDLE = `${PRELUDE}
[ -z "$(own HEAD)" ] || exec git bundle create -q - --ignore-missing HEAD --not $SHOWN
`;

/** Prints a commit that was made after COLLECTED, if there is one. */
export const UNCOLLECTED = `${PRELUDE}
SHOWN="$SHOWN $COLLECTED"
[ ! -f .git/HEAD ] || own HEAD "$ref"
`;

/** Prints FILE, or nothing if there is none. */
export const READ = '[ ! -f "$FILE" ] || exec cat -- "$FILE"';

// The scripts below find in the folder DELIVERY a pack of the objects that they are told about.

const RECEIVE = `${PRELUDE}
git index-pack --stdin <"$DELIVERY/pack" >/dev/null
[ ! -d "$DELIVERY/lfs" ] || cp -Rf "$DELIVERY/lfs" .git/
`;

/** In a new clone: moves the branch to TIP, and makes the files those of FILES. */
export const RESTORE = `${RECEIVE}
git read-tree -u --reset "$FILES"
[ -z "$TIP" ] || git update-ref "$ref" "$TIP"
git reset -q
`;

/**
 * Adds what the commits from FROM to TIP change to a clean clone, and prints `merged`. With LOOSE, the last
 * stays uncommitted. If that cannot be done it puts them on the branch ASIDE, and prints the paths in conflict.
 */
export const BRING = `${RECEIVE}
# If this is cut short, the next use of the clone goes back to where it began.
before=$(git rev-parse -q --verify HEAD || :)
echo "$before" >.git/MUSTER_BEFORE
finish() { rm .git/MUSTER_BEFORE; exit 0; }
pick() {
  for commit in $(git rev-list --reverse "$TIP" \${FROM:+"^$FROM"} --); do
    git cherry-pick --no-commit "$commit" || return 1
    if [ -n "$LOOSE" ] && [ "$commit" = "$TIP" ]; then git reset -q || return 1
    else git diff --cached --quiet || git commit -q --cleanup=verbatim -C "$commit" || return 1
    fi
  done
}
if pick >/dev/null 2>&1; then
  rm -f .git/MERGE_MSG
  printf 'merged\\0'
  finish
fi
git reset -q --hard "$before"

# One step may conflict where the whole does not. A merge must set out from the files that the work began with.
if [ -n "$FROM" ] && ! git merge-base --is-ancestor "$FROM" HEAD; then
  git update-ref "$ref" "$(git commit-tree -p HEAD -p "$FROM" -m "$ANCHOR" 'HEAD^{tree}')"
fi
if git merge -q --no-ff --no-edit --allow-unrelated-histories -m "$MESSAGE" "$TIP" >&2; then
  printf 'merged\\0'
  finish
fi
[ -f .git/MERGE_HEAD ] || exit 1
printf 'conflicts\\0'
git diff --name-only --diff-filter=U -z
git reset -q --hard
git update-ref "refs/heads/$ASIDE" "$TIP"
finish
`;

/**
 * Leaves a clean clone as `git merge THEIRS` would, with the files of FILES and the conflicts that were
 * delivered as `unmerged`. Without any it commits.
 */
export const MERGE = `${RECEIVE}
git rev-parse HEAD >.git/MUSTER_BEFORE
git update-ref "refs/heads/$BASE" "$THEIRS"
git read-tree -u --reset "$FILES"
echo "$THEIRS" >.git/MERGE_HEAD
printf no-ff >.git/MERGE_MODE
printf '%s\\n' "$MESSAGE" >.git/MERGE_MSG
if [ -f "$DELIVERY/unmerged" ]; then git update-index -z --index-info <"$DELIVERY/unmerged"
else git commit -q --cleanup=whitespace -m "$MESSAGE" >&2
fi
rm .git/MUSTER_BEFORE
`;

/** Prints a word if THEIRS is merged, or being merged. */
export const MERGING = `${PRELUDE}
if [ "$(git rev-parse -q --verify MERGE_HEAD)" = "$THEIRS" ] || git merge-base --is-ancestor "$THEIRS" HEAD 2>/dev/null
then echo yes
fi
`;

/** Prints the paths that are still in conflict, and as FILES has them. */
export const UNTOUCHED = `${PRELUDE}
git diff --name-only --diff-filter=U -z | xargs -0 sh -c '
  for file; do
    if git --literal-pathspecs diff --no-ext-diff --quiet "$FILES" -- "$file"; then printf "%s\\\\0" "$file"; fi
  done' sh
`;
