"""`lrtc-benchmark`: methods by data by pattern of missing entries, as tables and figures."""
