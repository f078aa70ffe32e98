"""The models that users fit, which join the stages."""
