# solver.KEY=VALUE changes every chosen method that has the parameter KEY.
# This group's other choices are the presets of lrtc/settings.py, as in solver=tctv. Each runs or
# changes that method alone, and has its defaults from there.
defaults:
  - shared_schema
