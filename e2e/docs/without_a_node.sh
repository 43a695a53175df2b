# shellcheck shell=bash
# For the docs' commands on an API server that has no node. What would happen in a pod happens here instead.

PATH=$KUBEBUILDER_ASSETS:$PATH

docker() { :; }
kind() { :; }
ssh-keyscan() { :; }
# No pod has logged anything.
grep() { command grep "$@" || (($? == 1)); }

helm() {
  local word words=()
  for word; do [[ $word == --wait ]] || words+=("$word"); done
  [[ $1 != test ]] || words[0]=status
  command helm "${words[@]}"
}

kubectl() {
  local scope=()
  if [[ $1 == -n || $1 == --namespace ]]; then
    scope=("$1" "$2")
    shift 2
  fi
  case "$*" in
    'exec '*' -- weft explain '*) command weft "${@:5}" || (($? == 1)) ;; # The node may well be absent.
    'exec '*' -- weft '*) command kubectl "${scope[@]}" get "$2" && command weft "${@:5}" ;;
    'exec '* | 'logs deploy/'*) command kubectl "${scope[@]}" get "$2" ;;
    'wait '*syncsource/*)
      command weft run --kubernetes "${scope[@]}" --allow-local "$HOME" &
      command kubectl "${scope[@]}" "$@"
      kill $! && wait $!
      ;;
    'wait '*instanceaction/*) [[ $(command kubectl "$@" --timeout=1s 2>&1) == *'timed out'* ]] ;; # Nothing rolls out.
    'delete '*) command kubectl "${scope[@]}" "$@" --wait=false ;; # No controller lifts a claim's finalizer.
    *) command kubectl "${scope[@]}" "$@" ;;
  esac
}

# An operator is stopped once it has found the API server.
weft() {
  command weft "$@" &
  until command kubectl get leases --all-namespaces --output name | command grep /weft$; do kill -0 $!; done
  kill $! && wait $!
}
