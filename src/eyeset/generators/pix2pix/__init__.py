"""Images from masks, by a conditional GAN (Putri et al.)."""
