"""Training of the networks in `lrtc.networks`, on the set-up of `picec.training`."""
