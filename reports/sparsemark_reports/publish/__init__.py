"""The performance page, its plot and the README's headline, made from the published baseline."""
