// Shell scripts that run in a clone, inside the sandbox. They get BRANCH, and SHOWN: the commits that
// the clone began with. Nothing that they print is trusted.

const PRELUDE = `
export GIT_EDITOR=true GIT_CONFIG_COUNT=4 GIT_NO_REPLACE_OBJECTS=1
export GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=/dev/null
export GIT_CONFIG_KEY_1=core.fsmonitor GIT_CONFIG_VALUE_1=false
export GIT_CONFIG_KEY_2=commit.gpgSign GIT_CONFIG_VALUE_2=false
export GIT_CONFIG_KEY_3=core.quotePath GIT_CONFIG_VALUE_3=false
ref=refs/heads/$BRANCH
# The newest commit of the session's own that these revisions reach.
own() { git rev-list --ignore-missing -1 "$@" --not $SHOWN --; }
`;

/** No process of the session runs any more, so every lock is stale. */
export const UNLOCK = `find .git -name objects -prune -o -name '*.lock' -exec rm -f {} + 2>/dev/null || :`;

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

# A session that only went to look at another commit has left its work on a branch.
read -r head <.git/HEAD
if [ "$head" != "ref: $ref" ]; then
  if [ -z "$(own HEAD)" ] || git merge-base --is-ancestor HEAD "$ref" 2>/dev/null; then
    work=$(own "$ref")
    [ -n "$work" ] || work=$(own --branches)
    [ -n "$work" ] || work=$(git rev-parse -q --verify "$ref" || :)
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
