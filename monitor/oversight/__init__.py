"""What operators do: review reflections, message agents, change settings and delete."""
