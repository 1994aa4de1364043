grep -q 'answer 58' result.txt
