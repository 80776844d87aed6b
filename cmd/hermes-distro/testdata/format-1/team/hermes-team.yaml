registries:
  acme: https://git.example.com/registry.git
shared:
  house: {source: "https://git.example.com/skills.git", ref: ^1}
profiles:
  member:
    source: https://git.example.com/bot.git
    ref: ^1
    uses: [house]
    config: {timezone: Europe/Paris}
  signed: {source: acme/signed}
