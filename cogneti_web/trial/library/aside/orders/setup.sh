mkdir -p orders
cat > orders/march.txt <<'END'
77-29 Okafor
77-30 Lindqvist
END
cat > orders/april.txt <<'END'
77-31 Moreau
77-32 Tanaka
END
