#!/bin/sh
# Signs up on the page beside this script as an agent would, in a home that is removed afterwards.
set -eu

cd "$(dirname "$0")"
program=$PWD/../../bin/tabrail
TABRAIL_HOME=$(mktemp -d)
export TABRAIL_HOME TABRAIL_HEADLESS=1 TABRAIL_SESSION=demo
trap '"$program" serve --stop --quiet 2>/dev/null || true; rm -rf "$TABRAIL_HOME"' EXIT
trap 'exit 130' INT TERM

step() {
	printf '\n$ tabrail %s\n' "$*"
	reply=$("$program" "$@")
	printf '%s\n' "$reply"
}
ref() { printf '%s\n' "$page" | sed -n "s/.*\[\(r[0-9]*\)\] $1.*/\1/p"; }

step open signup.html
page=$reply
step fill "$(ref 'textbox "Email"')" ada@example "$(ref 'textbox "Password"')" analytical-engine
step click "$(ref 'button "Create account"')"
step fill "$(ref 'textbox "Email"')" ada@example.com
step click "$(ref 'button "Create account"')"

case $reply in
*Welcome*) printf '\nThat was a real browser. Try a page of your own: bin/tabrail open URL\n' ;;
*) echo "the demo did not reach the welcome message" >&2 && exit 1 ;;
esac
