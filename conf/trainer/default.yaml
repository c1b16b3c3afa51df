# A GPU if there is one, and bf16 where the hardware has it.
accelerator: auto
