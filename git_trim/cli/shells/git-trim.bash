# Completion for `git trim` and `git-trim-slop` in bash.

__git_trim_offer() {
    local word typed=${!#} cut
    cut=${typed%"${typed##*[=:]}"} # Bash replaces only what follows the last = or colon.
    COMPREPLY=()
    while IFS=$'\t' read -r word _; do
        COMPREPLY+=("$(printf %q "${word#"$cut"}") ")
    done < <(git-trim-slop completion --words -- "$@" 2>/dev/null)
}

# Git's own completion calls this, and sets the variables.
# shellcheck disable=SC2154
_git_trim() {
    local first=$((${__git_cmd_idx:-1} + 1))
    __git_trim_offer "${words[@]:first:cword-first}" "$cur"
}

__git_trim_slop() {
    local line=${COMP_LINE:0:COMP_POINT} given
    read -ra given <<< "${line% *}"
    __git_trim_offer "${given[@]:1}" "${line##* }"
}

complete -o default -o nospace -F __git_trim_slop git-trim git-trim-slop
