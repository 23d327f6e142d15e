"""Times centrik against other tools. Start it with bench/run."""
