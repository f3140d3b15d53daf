#!/bin/sh
# Installs, upgrades or removes ctx on Linux and macOS. See docs/install.md.
#
# The sidecar, bin/ctx.install.json, lists each installed file with its SHA-256.
# Only a file that it lists and that still has that sum is ours to replace or remove.
set -eu
umask 022

usage() {
	cat <<'EOF'
usage: sh install.sh [--prefix FOLDER] [--sha256 SUM] [--force] ARCHIVE|URL
       sh install.sh [--prefix FOLDER] --uninstall

  --prefix FOLDER  install into FOLDER/bin and FOLDER/share (default ~/.local)
  --sha256 SUM     the archive's sum (default: from SHA256SUMS beside it)
  --force          also replace files that this script did not install
  --uninstall      remove what this script installed; your data stays
EOF
}

say() { printf '%s\n' "$*" >&2; }
fail() { say "install.sh: $*"; exit 1; }
misuse() { say "install.sh: $*"; usage >&2; exit 64; }
has() { command -v "$1" >/dev/null 2>&1; }

sum_of() {
	if has sha256sum; then sha256sum; else shasum -a 256; fi <"$1" | cut -d ' ' -f 1
}

# fetch SOURCE FILE copies a path or a URL.
fetch() {
	case $1 in
	http://* | https://* | file://*) curl --fail --silent --show-error --location --globoff --output "$2" "$1" ;;
	*) cat -- "$1" >"$2" ;;
	esac
}

# Another program named ctx has a sidecar of the same name, without this line.
mark='  "format": "ctx-installed-files-1",'
sidecar_is_ours() { [ -f "$sidecar" ] && grep -qxF "$mark" "$sidecar"; }

# listed prints the sidecar's files as "SUM PATH", but none outside bin and share.
listed() {
	sidecar_is_ours || return 0
	sed -nE '/\.\./d; s#^ *\{"path": "((bin|share)/[A-Za-z0-9_./-]+)", "sha256": "([0-9a-f]{64})"\},?$#\3 \1#p' "$sidecar"
}

exists() { [ -e "$1" ] || [ -L "$1" ]; }
owned() { [ -f "$prefix/$1" ] && [ ! -L "$prefix/$1" ] && grep -qxF "$(sum_of "$prefix/$1") $1" "$work/old"; }

# place FILE TARGET renames a copy into place, so a running ctx is undisturbed
# and nobody sees half a file.
place() {
	mkdir -p "${2%/*}"
	partial=$2.partial.$$
	cp "$1" "$partial"
	mv -f "$partial" "$2"
}

# record LIST… writes the sidecar.
record() {
	{
		printf '{\n%s\n  "version": "%s",\n  "files": [\n' "$mark" "$version"
		sort -u "$@" | sed -E 's/^([^ ]+) (.*)$/    {"path": "\2", "sha256": "\1"},/; $s/,$//'
		printf '  ]\n}\n'
	} >"$work/sidecar"
	place "$work/sidecar" "$sidecar"
}

# prune removes the files of the old list that the new one lacks.
prune() {
	cut -d ' ' -f 2 "$work/new" >"$work/kept"
	cut -d ' ' -f 2 "$work/old" | sort -u | while read -r file; do
		if grep -qxF "$file" "$work/kept"; then
			continue
		elif owned "$file"; then
			rm -f "$prefix/$file"
		elif exists "$prefix/$file"; then
			say "Left $prefix/$file, which has changed since it was installed."
		fi
	done
}

# unpack checks the archive and extracts it. It sets tree and version.
unpack() {
	name=${source##*/}
	fetch "$source" "$work/archive" || fail "cannot read $source"
	if [ -z "$sum" ]; then
		sums=${source%"$name"}SHA256SUMS
		fetch "$sums" "$work/sums" || fail "cannot read $sums; give the archive's sum with --sha256"
		sum=$(tr -d '\r*' <"$work/sums" | name=$name awk '$2 == ENVIRON["name"] { print $1; exit }')
		[ -n "$sum" ] || fail "$sums does not list $name; give the archive's sum with --sha256"
	fi
	found=$(sum_of "$work/archive")
	[ "$found" = "$(printf %s "$sum" | tr A-F a-f)" ] || fail "the SHA-256 of $name is $found, not $sum; nothing was installed"

	mkdir "$work/tree"
	tar -xzf "$work/archive" -C "$work/tree" || fail "$name is not a .tar.gz archive"
	set -- "$work"/tree/ctx_*
	tree=$1
	[ -f "$tree/bin/ctx" ] || fail "$name is not a release of ctx for Linux or macOS"
	version=$(printf %s "${tree##*/}" | cut -d _ -f 2 | tr -cd 'A-Za-z0-9.-')
	(cd "$tree" && find bin share -type f) | while read -r file; do
		printf '%s %s\n' "$(sum_of "$tree/$file")" "$file"
	done >"$work/new"
}

# check_targets refuses, before anything is written, to replace what is not ours.
check_targets() {
	root=${CTX_DATA_ROOT:-${HOME:-}/.ctx}
	case $prefix/bin/ in "${root%/}"/*) fail "$prefix/bin is inside the data root; choose another --prefix" ;; esac
	advice="Another program is also named ctx. Choose another --prefix, or replace it with --force."
	while read -r _ file; do
		[ ! -d "$prefix/$file" ] || fail "$prefix/$file is a folder"
		if exists "$prefix/$file" && ! $force && ! owned "$file"; then
			fail "$prefix/$file was not installed by this script, or has changed since. $advice"
		fi
	done <"$work/new"
	if exists "$sidecar" && ! $force && ! sidecar_is_ours; then
		fail "$sidecar was not written by this script. $advice"
	fi
}

# check_runs tries the program from its own folder, as the temporary one may forbid running.
check_runs() {
	mkdir -p "$prefix/bin" || fail "cannot write to $prefix; choose another --prefix"
	partial=$prefix/bin/ctx.partial.$$
	cp "$tree/bin/ctx" "$partial" || fail "cannot write to $prefix/bin; choose another --prefix"
	"$partial" --version >/dev/null 2>&1 </dev/null || fail "the ctx in $name does not run on this machine ($(uname -sm))"
	rm "$partial"
}

install() {
	unpack
	check_targets
	check_runs
	# Both lists count until the end, so an interrupted run can simply be repeated.
	record "$work/old" "$work/new"
	while read -r _ file; do place "$tree/$file" "$prefix/$file"; done <"$work/new"
	prune
	record "$work/new"

	say "Installed ctx $version as $prefix/bin/ctx."
	first=$(command -v ctx || true)
	if [ -z "$first" ]; then
		say "Add $prefix/bin to your PATH."
	elif ! cmp -s "$first" "$prefix/bin/ctx"; then
		say "Your PATH finds another ctx first: $first."
	fi
}

uninstall() {
	sidecar_is_ours || fail "this script has installed nothing in $prefix"
	: >"$work/new"
	prune
	rm "$sidecar"
	rmdir "$prefix/share/doc/ctx" 2>/dev/null || true
	say "Removed ctx from $prefix. Its data root was not touched."
}

prefix=${HOME:+$HOME/.local} source='' sum='' force=false action=install
while [ $# -gt 0 ]; do
	case $1 in
	--prefix=*) prefix=${1#*=} ;;
	--sha256=*) sum=${1#*=} ;;
	--prefix | --sha256)
		[ -n "${2:-}" ] || misuse "$1 needs a value"
		if [ "$1" = --prefix ]; then prefix=$2; else sum=$2; fi
		shift
		;;
	--force) force=true ;;
	--uninstall) action=uninstall ;;
	-h | --help) usage; exit ;;
	-*) misuse "unknown option $1" ;;
	*)
		[ -z "$source" ] || misuse "name only one archive"
		source=$1
		;;
	esac
	shift
done
case $action:$source in
install:) misuse "name an archive or its URL" ;;
uninstall:?*) misuse "--uninstall takes no archive" ;;
esac
case $prefix in
'') misuse "name a folder with --prefix" ;;
/*) ;;
\~ | \~/*) prefix=$HOME${prefix#?} ;;
*) prefix=$PWD/$prefix ;;
esac
prefix=${prefix%/}
has sha256sum || has shasum || fail "it needs sha256sum or shasum"

sidecar=$prefix/bin/ctx.install.json
work=$(mktemp -d) partial=''
trap 'rm -rf "$work" ${partial:+"$partial"}' EXIT
trap 'exit 1' HUP INT TERM
listed >"$work/old"
if [ $action = install ]; then install; else uninstall; fi
