# shellcheck shell=bash
# snapshot CHECKOUT FOLDER: a repository of its own, as the checkout may have no branch, or changes
# that are not committed.
snapshot() {
  git init -q -b main "$2"
  git -C "$1" ls-files -z | tar -C "$1" --null -T - -c | tar -C "$2" -x
  git -C "$2" add -A
  git -C "$2" -c user.name=pilot -c user.email=pilot@localhost commit -qm pilot
}
