# Completion for `git trim` and `git-trim-slop` in zsh. Source it after compinit.

# Zsh's completion for git finds this by its name.
_git-trim() {
    local -a offers
    offers=(${(f)"$(git-trim-slop completion --words -- "${(@)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
    if (( $#offers )); then
        offers=("${(@)offers//:/\\:}")
        offers=("${(@)${(@)offers%$'\t'}/$'\t'/:}")
        _describe 'git trim' offers
    else
        compset -P '--*='
        _files
    fi
}

compdef _git-trim git-trim git-trim-slop
