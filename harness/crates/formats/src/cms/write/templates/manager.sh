# CMS lets a manager start no process and make no file in its folder. So this script replaces itself
# by the interactor, which at its end replaces itself by $ADAPTED_THEN. Isolate leaves /box writable.
for feedback in ./ /dev/shm/ /box/; do [ ! -w $feedback ] || break; done
export feedback ADAPTED=1 ADAPTED_THEN
trap '' PIPE
# A submission opens its input first. The report goes to the two streams that are put aside here.
exec 3>&1 4>&2 > "$2" < "$1"
