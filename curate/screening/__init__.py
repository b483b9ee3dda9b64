"""Put a screen's question to the judge: chunks, stored verdicts, calibration and evaluation."""
