format: 2
policy: ./policy.yaml
registries:
  acme: https://git.example.com/registry.git
shared:
  house: {source: "https://git.example.com/skills.git", ref: ^1}
defaults:
  uses: [house]
  config: {agent: {max_turns: 30}}
  soul: ./rules.md
  parameters: {company: Acme}
profiles:
  member:
    source: https://git.example.com/bot.git
    config: {timezone: Asia/Tokyo}
    soul: ./brief.md
    parameters: {depth: medium}
    resume: [digest]
  bundled: {source: acme/signed}
  mine: {config: {timezone: Europe/Rome}}
