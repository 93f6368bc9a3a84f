read -r line
eval "$line"
