"""The iterative solvers beside `lrtc.admm`."""
