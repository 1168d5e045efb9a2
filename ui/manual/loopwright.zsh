#compdef loopwright
# Completion for loopwright in zsh. The program itself says what may come next.

local line ret=1
local -a lines offers expl
lines=("${(@fu)$(${(Q)~words[1]} --complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)}")
compset -P 1 '--[^=]##='
for line in $lines; do
    case $line in
    :files) _files && ret=0 ;;
    :folders) _files -/ && ret=0 ;;
    :sources) _files -g '*.c(-.)' && ret=0 ;;
    *) offers+=("${${line%$'\t'}/$'\t'/:}") ;;
    esac
done
(($#offers)) && _describe loopwright offers && ret=0
return ret
