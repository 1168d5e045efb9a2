#include "ui/cli.h"

int main(int argc, char **argv)
{
    return lw_main(argc, argv);
}
