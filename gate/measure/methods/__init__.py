"""The ways of running both sides for one round. `protocol` says what each provides."""
