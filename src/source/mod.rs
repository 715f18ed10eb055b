//! Turns a git revision or chart version into a local chart.
