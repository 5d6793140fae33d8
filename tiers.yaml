# Maintainers list skills here, by id or unambiguous name. Every other skill that passes `check` is Community.
# Nothing has earned a tier yet: Verified takes a trigger F1 of 80 and an uplift of 60 in a full run.
core: []
verified: []
