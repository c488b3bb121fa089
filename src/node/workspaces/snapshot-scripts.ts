import { PRELUDE } from './scripts.ts';

// These run beside a working session, and see its clone read-only. What git must write goes to the folder
// SCRATCH. They use only what the tools of both Linux and macOS can do.

const BESIDE = `${PRELUDE}
export GIT_CONFIG_COUNT=8 GIT_OPTIONAL_LOCKS=0 GIT_LITERAL_PATHSPECS=1
export GIT_CONFIG_KEY_4=core.splitIndex GIT_CONFIG_VALUE_4=false
export GIT_CONFIG_KEY_5=core.looseCompression GIT_CONFIG_VALUE_5=0
export GIT_CONFIG_KEY_6=lfs.storage GIT_CONFIG_VALUE_6="$SCRATCH/new/lfs"
export GIT_CONFIG_KEY_7=core.safecrlf GIT_CONFIG_VALUE_7=false
export GIT_INDEX_FILE="$SCRATCH/new/index" GIT_OBJECT_DIRECTORY="$SCRATCH/new/objects"
`;

/**
 * Prints `tree` and the files as they stand, `work` and the commit that they belong on, `merging` and the
 * other side of a merge, and a word for each oddity. More than MAX_KIB of new files are not looked into.
 */
export const SNAPSHOT = `${BESIDE}
rm -rf "$SCRATCH/new"
mkdir -p "$GIT_OBJECT_DIRECTORY/info"
ln -s "$PWD/.git/objects" "$SCRATCH/new/borrowed"
printf '%s\\n' "$SCRATCH/new/borrowed" >"$GIT_OBJECT_DIRECTORY/info/alternates"
head=$(git rev-parse -q --verify HEAD || :)

# Git reads again each file that is as young as the index. A refreshed copy saves doing so every time.
if [ -f .git/index ]; then
  if ! cmp -s .git/index "$SCRATCH/seen"; then
    rm -f "$SCRATCH/seen"
    cp -p .git/index "$SCRATCH/new/seen"
    cp -p "$SCRATCH/new/seen" "$GIT_INDEX_FILE"
    git update-index -q --unmerged --refresh >/dev/null || :
    mv "$GIT_INDEX_FILE" "$SCRATCH/refreshed"
    mv "$SCRATCH/new/seen" "$SCRATCH/seen"
  fi
  cp -p "$SCRATCH/refreshed" "$GIT_INDEX_FILE"
fi
conflicted=$(git ls-files --unmerged)

# Git enters a repository that the session made in here only if the index names a file in it.
others="$SCRATCH/new/others"
for depth in 1 2 3 4 5 6 7 8; do
  git ls-files -z --others --exclude-standard >"$others"
  tr '\\0' '\\n' <"$others" | grep -aq '/$' || break
  xargs -0 sh -c 'for entry; do
    case $entry in */) printf "100644 %s\\\\t%s.muster\\\\0" "$0" "$entry" ;; esac
  done' "$(git hash-object --stdin </dev/null)" <"$others" | git update-index -z --index-info
done
if [ -s "$others" ]; then
  size=$(xargs -0 ls -dnq -- <"$others" 2>/dev/null | awk '{ bytes += $5 } END { printf "%.0f", bytes / 1024 }')
  [ "$size" -le "$MAX_KIB" ] || { echo large; exit; }
fi
git add --all
tree=$(git write-tree)

work=$head from=$head rebasing=
for file in .git/rebase-merge/orig-head .git/rebase-apply/orig-head; do
  [ ! -f $file ] || { read -r work <$file; rebasing=1; }
done
read -r place <.git/HEAD
if [ -z "$rebasing" ] && [ "$place" != "ref: $ref" ]; then
  if only_looking; then work=$(left_work)
  elif [ -n "$(own "$ref" ^HEAD)" ]; then
    work=$(git rev-parse "$ref")
    from=$(git merge-base HEAD "$ref" || :)
  fi
fi

if [ -n "$work" ] && [ "$work" != "$head" ]; then
  rm "$GIT_INDEX_FILE"
  git read-tree -i -m --aggressive "\${from:-$(git hash-object -t tree --stdin </dev/null)}" "$work" "$tree"
  git diff-files -z --name-only --diff-filter=U >"$others"
  if [ -s "$others" ]; then
    [ -n "$rebasing" ] || { echo divided; exit; }
    git reset -q --pathspec-from-file="$others" --pathspec-file-nul "$work"
  fi
  tree=$(git write-tree)
  [ -z "$rebasing" ] || echo rebasing
elif [ -f .git/MERGE_HEAD ]; then
  echo unfinished
  echo merging $(head -n 1 .git/MERGE_HEAD)
elif [ -n "$conflicted" ]; then echo unfinished
fi
[ "$head" = "$(git rev-parse -q --verify HEAD || :)" ] || echo moved
echo work $work
echo tree $tree
`;

/** Prints a bundle whose HEAD has TREE, on WORK. With MERGING, the merge is concluded as the files stand. */
export const SNAPSHOT_BUNDLE = `${BESIDE}
[ -z "$MERGING" ] || WORK=$(git commit-tree -p "$WORK" -p "$MERGING" -m 'Merge, as far as it had come' "$TREE")
commit=$(git commit-tree \${WORK:+-p "$WORK"} -m Snapshot "$TREE")
printf '# v2 git bundle\\n%s HEAD\\n\\n' "$commit"
printf '%s\\n' "$commit" --not $SHOWN | git pack-objects -q --revs --thin --stdout
`;

/** Prints the large file that a repository's data has as FILE: the session's, or one that SNAPSHOT added. */
export const READ_LARGE_FILE = `
for file in ".git/$FILE" "$SCRATCH/new/$FILE"; do [ ! -f "$file" ] || exec cat -- "$file"; done
`;
