# A skill about using skillgauge: `add` installs it, and the starter leaderboard leaves it out.
unlisted:
  - /authoring
