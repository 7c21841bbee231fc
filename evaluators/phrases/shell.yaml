# Shell commands. These are matched against one simple command, without `sudo`, `npx` and the like.

package_manager: npm, pnpm, yarn, bun

answering_command:
  means: commands such as `grep`, whose exit status 1 is an answer and not a failure
  phrases: |
    ^(grep|egrep|fgrep|zgrep|rg|ag|ack|diff|cmp|which|type|command -v|pgrep|pidof|lsof|ls|stat|jq -e)
    ^test (-*|_|* (=|-*))
    ^git (grep|diff|diff-index|check-ignore|merge-base|show-ref|config --get)

looking_command:
  means: commands that change nothing
  phrases: |
    <answering_command>
    ^(cat|head|tail|less|more|nl|bat|wc|sort|uniq|cut|tr|awk|sed|jq|yq|find|fd|tree|file|du|df|pwd|cd|echo|printf|true)
    ^(ps|date|whoami|uname|printenv|env|basename|dirname|realpath|readlink|column|xxd|sleep)
    ^(read|seq|break|continue|exit|false|wait|md5|md5sum|shasum|sha*sum|base64|od|hexdump|strings|rev|tac|comm|json.tool)
    ^* (--version|version|--help) $
    ^git (status|log|show|blame|ls-files|ls-tree|ls-remote|cat-file|rev-parse|rev-list|shortlog|describe|reflog|cherry)
    ^git (for-each-ref|name-rev|diff-tree|range-diff|stash (list|show)|worktree list|remote (show|get-url))
    ^git (symbolic-ref [--short|-q] *|config [--global|--local] *) $
    ^(gh|glab) (search|* (view|list|diff|status|checks))
    ^(go (doc|list|env [go*] $)|mise (tasks|ls))
    ^(docker|docker compose|docker-compose|kubectl) (ps|logs|get|describe|inspect|images)
    ^(<package_manager>|pip) (ls|list|view|show|why|outdated)

# These seldom fail, so a line that did is taken to have got past them.
preparing_command: ^(mkdir|export|source|set|unset|pushd|popd|touch|tee|chmod|git add|git fetch)

searching_command: ^(grep|rg|ag|ls|find|fd|tree), ^git (grep|diff|show|log|blame|ls-files)

committing_command: ^git (add|commit|tag)

releasing_command: |
  ^deploy*
  ^git (push|merge)
  ^gh (pr|release)
  ^(<package_manager>|make|just|mise|cargo|twine|docker) [run] (publish|deploy*|release*|upload|push)

deleting_command:
  means: commands that delete files or data
  phrases: |
    ^(rm|rmdir|unlink|git rm), ^rsync ... --delete*, <cleaning_command>, ^prisma migrate reset
    ^(shred|trash|rimraf|dropdb)
    ^find ... -delete, ^fd ... (-x|--exec*) (rm|rmdir|unlink|shred), ^git clean
    ^git (branch ... (-d|--delete)|stash (drop|clear)|push ... --delete|worktree remove)
    ^(docker|podman|docker-compose) ... (rm|rmi|prune|down ... (-v|--volumes))
    ^(kubectl|gcloud|az|gh) ... delete
    ^(aws s3|gsutil) (rm|rb)
    ^(terraform|pulumi) destroy
    ^redis-cli ... (flushall|flushdb|del)
    ^(rails|rake) (db:drop|db:reset)
  except: ^git rm ... --cached

cleaning_command: |
  ^<build_tool> ... (clean|clean:*|distclean|clobber)

destructive_command:
  means: commands that destroy work for good, besides those that the view `destructive_acts` knows by their flags
  phrases: ^mkfs*, ^wipefs

# Words that the phrases above are made of.

build_tool: |
  <package_manager>, make, just, task, rake, rails, cargo, go, deno, dotnet, swift, flutter, mix, mvn
  gradle, gradlew, mvnw, bazel
