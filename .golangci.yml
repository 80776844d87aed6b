version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting

  exclusions:
    presets:
      - std-error-handling

  settings:
    nolintlint:
      require-explanation: true
      require-specific: true

    revive:
      rules:
        - name: context-as-argument
          arguments:
            - allowTypesBefore: "*testing.T,*testing.B,testing.TB"
        - name: error-return
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments

    # The layers, top to bottom; a folder imports only those below it:
    #
    #   cmd > update > install > distro/{publish,registry}
    #       > internal/{capture,check,deps,source} > distro > internal/{policy,review}
    #       > internal/{payload,reconcile,adopt,share} > internal/format
    #       > manifest, schemas > the rest of internal
    #
    # Each layer's rule lists the folders that may import it and denies it to all
    # others, so a new folder starts at the bottom.
    depguard:
      rules:
        layer-cmd:
          files:
            - "$all"
            - "!${config-path}/cmd/**"
          deny:
            - {pkg: github.com/hermesdistro/hermes-distro/cmd, desc: it is in a higher layer}
        layer-update:
          files:
            - "$all"
            - "!${config-path}/{cmd,update}/**"
            - "!${config-path}/install/*_test.go" # they drive plans through update
          deny:
            - {pkg: github.com/hermesdistro/hermes-distro/update, desc: it is in a higher layer}
        layer-install:
          files:
            - "$all"
            - "!${config-path}/{cmd,update,install}/**"
          deny:
            - {pkg: github.com/hermesdistro/hermes-distro/install, desc: it is in a higher layer}
        layer-publish:
          files:
            - "$all"
            - "!${config-path}/{cmd,update,install,distro/publish,distro/registry}/**"
          deny:
            - {pkg: github.com/hermesdistro/hermes-distro/distro/publish, desc: it is in a higher layer}
            - {pkg: github.com/hermesdistro/hermes-distro/distro/registry, desc: it is in a higher layer}
        layer-authoring:
          files:
            - "$all"
            - "!${config-path}/{cmd,update,install,distro/publish,distro/registry}/**"
            - "!${config-path}/internal/{capture,check,deps,source}/**"
          deny:
            - {pkg: github.com/hermesdistro/hermes-distro/internal/capture, desc: it is in a higher layer}
            - {pkg: github.com/hermesdistro/hermes-distro/internal/check, desc: it is in a higher layer}
            - {pkg: github.com/hermesdistro/hermes-distro/internal/deps, desc: it is in a higher layer}
            - {pkg: github.com/hermesdistro/hermes-distro/internal/source, desc: it is in a higher layer}
        layer-distro:
          files:
            - "$all"
            - "!${config-path}/{cmd,update,install,distro}/**"
            - "!${config-path}/internal/{capture,check,deps,source}/**"
          deny:
            - {pkg: github.com/hermesdistro/hermes-distro/distro, desc: it is in a higher layer}
        layer-review:
          files:
            - "$all"
            - "!${config-path}/{cmd,update,install,distro}/**"
            - "!${config-path}/internal/{capture,check,deps,source,policy,review}/**"
          deny:
            - {pkg: github.com/hermesdistro/hermes-distro/internal/policy, desc: it is in a higher layer}
            - {pkg: github.com/hermesdistro/hermes-distro/internal/review, desc: it is in a higher layer}
        layer-files:
          files:
            - "$all"
            - "!${config-path}/{cmd,update,install,distro}/**"
            - "!${config-path}/internal/{capture,check,deps,source,policy,review,payload,reconcile,adopt,share}/**"
          deny:
            - {pkg: github.com/hermesdistro/hermes-distro/internal/payload, desc: it is in a higher layer}
            - {pkg: github.com/hermesdistro/hermes-distro/internal/reconcile, desc: it is in a higher layer}
            - {pkg: github.com/hermesdistro/hermes-distro/internal/adopt, desc: it is in a higher layer}
            - {pkg: github.com/hermesdistro/hermes-distro/internal/share, desc: it is in a higher layer}
        layer-format:
          files:
            - "$all"
            - "!${config-path}/{cmd,update,install,distro}/**"
            - "!${config-path}/internal/{capture,check,deps,source,policy,review,payload,reconcile,adopt,share,format}/**"
          deny:
            - {pkg: github.com/hermesdistro/hermes-distro/internal/format, desc: it is in a higher layer}
        layer-manifest:
          files:
            - "$all"
            - "!${config-path}/{cmd,update,install,distro,manifest,schemas}/**"
            - "!${config-path}/internal/{capture,check,deps,source,policy,review,payload,reconcile,adopt,share,format}/**"
          deny:
            - {pkg: github.com/hermesdistro/hermes-distro/manifest, desc: it is in a higher layer}
            - {pkg: github.com/hermesdistro/hermes-distro/schemas, desc: it is in a higher layer}

        # Tests are exempt, so that a parent's external tests can use its sub-packages.
        parent-update:
          files:
            - "${config-path}/update/*.go"
            - "!$test"
          deny:
            - pkg: github.com/hermesdistro/hermes-distro/update/
              desc: a parent never imports its sub-packages
        parent-install:
          files:
            - "${config-path}/install/*.go"
            - "!$test"
          deny:
            - pkg: github.com/hermesdistro/hermes-distro/install/
              desc: a parent never imports its sub-packages

        git:
          files:
            - "$all"
            - "!${config-path}/internal/gitcmd/**"
            - "!${config-path}/internal/gitstore/**"
          deny:
            - pkg: github.com/go-git/
              desc: only internal/gitcmd and internal/gitstore use go-git
        hermes:
          files:
            - "${config-path}/internal/merge/**"
            - "${config-path}/internal/txn/**"
          deny:
            - pkg: github.com/hermesdistro/hermes-distro/internal/hermes
              desc: merging and transactions know nothing of Hermes
        terminal:
          files:
            - "$all"
            - "!${config-path}/cmd/**"
          deny:
            - pkg: github.com/charmbracelet/log
              desc: only commands print
            - pkg: github.com/spf13/cobra
              desc: only commands parse arguments

formatters:
  enable:
    - gofmt
    - goimports

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
