#!/usr/bin/env bash
# Builds dist/: an archive for each OS/ARCH that is named, the Python client's wheel, and their checksums.
set -euo pipefail
cd "$(dirname "$0")/.."

export CGO_ENABLED=0 COPYFILE_DISABLE=1 # the second keeps macOS's tar from adding ._ files
module=$(go list -m)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/dist" "$work/completions"

# build OUTPUT. With no VERSION, Go takes the version from the repository, as it does for go install.
build() { go build -buildvcs=auto -trimpath -ldflags "-s -w -X $module.version=${VERSION:-}" -o "$1" ./cmd/dossier; }

# notices prints the licences of Go and of the modules that are linked in.
notices() {
	{
		echo "Go $(go env GOROOT)"
		go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/dossier | sort -u
	} | while read -r name dir; do
		find "$dir/" -maxdepth 1 -type f \( -iname '*licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) | sort | while read -r file; do
			printf '\n==== %s: %s\n\n' "$name" "${file##*/}"
			cat "$file"
		done
	done
}

GOOS='' GOARCH='' build "$work/dossier"
read -r _ VERSION _ < <("$work/dossier" version)
"$work/dossier" completion bash >"$work/completions/dossier.bash"
"$work/dossier" completion zsh >"$work/completions/_dossier"
"$work/dossier" completion fish >"$work/completions/dossier.fish"

for target in "$@"; do
	export GOOS=${target%/*} GOARCH=${target#*/}
	name=dossier_${VERSION#v}_${GOOS}_$GOARCH
	echo "building $name" >&2
	mkdir "$work/$name"
	build "$work/$name/"
	notices >"$work/$name/THIRD_PARTY_LICENSES"
	cp -R LICENSE README.md docs "$work/completions" "$work/$name"
	if [ "$GOOS" = windows ]; then
		(cd "$work" && "${PYTHON:-python3}" -m zipfile -c "dist/$name.zip" "$name")
	else
		tar -czf "$work/dist/$name.tar.gz" -C "$work" "$name"
	fi
done

"${PYTHON:-python3}" -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir "$work/dist" ./clients/python

sum=(sha256sum)
command -v sha256sum >/dev/null || sum=(shasum -a 256)
(cd "$work/dist" && "${sum[@]}" -- * >../SHA256SUMS && mv ../SHA256SUMS .)
rm -rf dist
mv "$work/dist" dist
ls -1 dist
