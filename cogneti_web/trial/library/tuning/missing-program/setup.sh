cat > users.json <<'END'
["a", "b", "c", "d", "e", "f", "g"]
END
