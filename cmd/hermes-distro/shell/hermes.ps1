# Sends "hermes profile VERB" to hermes-distro for its verbs, and all else to Hermes.
function global:hermes {
    # A function receives a,b as an array, where a program receives it as typed.
    $typed = @(foreach ($word in $args) { if ($word -is [array]) { $word -join ',' } else { $word } })
    $words = @()
    for ($i = 0; $i -lt $typed.Count; $i++) {
        # Hermes takes -p NAME before the verb, though no profile verb heeds it.
        if ($words.Count -lt 2 -and "$($typed[$i])" -cin '-p', '--profile') {
            $i++
        } elseif ($words.Count -ge 2 -or "$($typed[$i])" -cnotlike '--profile=*') {
            $words += $typed[$i]
        }
    }
    $name = 'hermes-distro'
    if ($words.Count -lt 2 -or 'profile' -cne $words[0] -or "$($words[1])" -cnotin -split '@VERBS@') {
        $name, $words = 'hermes', $typed
    }
    $program = @(Get-Command $name -CommandType Application, ExternalScript -ErrorAction Stop)[0]

    # Outside Windows a splatted word is globbed even if it was quoted, so the
    # call is written out, with a reference to each word and never its text.
    $call = '& $program'
    for ($i = 0; $i -lt $words.Count; $i++) {
        $call += if ("$($words[$i])" -match '[*?[]') { ' "$($words[{0}])"' -f $i } else { ' $words[{0}]' -f $i }
    }
    if ($MyInvocation.ExpectingInput) {
        $input | & ([scriptblock]::Create('$input | ' + $call))
    } else {
        & ([scriptblock]::Create($call))
    }
}
