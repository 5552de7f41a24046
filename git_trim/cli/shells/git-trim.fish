# Completion for `git trim` and `git-trim-slop` in fish.

function __git_trim_offers
    set -l given (commandline -opc)
    set -l typed (commandline -ct)
    set -l start 1
    if test $given[1] = git
        set start (contains -i -- trim $given; or echo 2)
    end
    set -e given[1..$start]
    git-trim-slop completion --words -- $given "$typed" 2>/dev/null | string match -r '.+'
    or __fish_complete_path "$typed"
end

complete -c git-trim -f -a '(__git_trim_offers)'
complete -c git-trim-slop -f -a '(__git_trim_offers)'
complete -c git -n '__fish_git_using_command trim' -f -a '(__git_trim_offers)'
