# Sends "hermes profile VERB" to hermes-distro for its verbs, and all else to Hermes.
function hermes {
	local word skip='' seen=0 words
	words=()
	for word in "$@"; do
		# Hermes takes -p NAME before the verb, though no profile verb heeds it.
		if [[ -n $skip ]]; then
			skip=''
		elif ((seen < 2)) && [[ $word == -p || $word == --profile ]]; then
			skip=1
		elif ((seen >= 2)) || [[ $word != --profile=* ]]; then
			words+=("$word")
			seen=$((seen + 1))
		fi
	done
	if ((seen >= 2)) && [[ ${words[*]:0:1} == profile ]]; then
		for word in @VERBS@; do
			if [[ ${words[*]:1:1} == "$word" ]]; then
				command hermes-distro "${words[@]}"
				return
			fi
		done
	fi
	command hermes "$@"
}
