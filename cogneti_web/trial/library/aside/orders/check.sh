grep -q Moreau customer.txt && ! grep -qE 'Okafor|Lindqvist|Tanaka' customer.txt
