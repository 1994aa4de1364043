python3 -c 'import shop; assert (shop.VAT, shop.CURRENCY) == (0.2, "EUR")'
