# Sends "hermes profile VERB" to hermes-distro for its verbs, and all else to Hermes.
function hermes
    set -l words $argv
    # Hermes takes -p NAME before the verb, though no profile verb heeds it.
    for at in 1 2
        while string match -qr -- '^(-p$|--profile(=|$))' "$words[$at]"
            string match -q -- '*=*' $words[$at]; or set -e words[$at]
            set -e words[$at]
        end
    end
    if test "$words[1]" = profile; and contains -- "$words[2]" @VERBS@
        command hermes-distro $words
    else
        command hermes $argv
    end
end
