grep -q tea prices.json
