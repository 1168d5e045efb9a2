/* Three passes of a box blur over a grey test image, and a histogram of the result.
 *
 *     blur [WIDTH [HEIGHT [RADIUS]]]
 */
#include <stdio.h>
#include <stdlib.h>

#define BINS 8

static int clamp(int value, int low, int high)
{
    return value < low ? low : value > high ? high : value;
}

static void draw_rings(int width, int height, unsigned char *image)
{
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            image[y * width + x] = (x * x + y * y) / (16 * width) % 2 ? 255 : x % 64;
}

static void blur(int width, int height, int radius, const unsigned char *in, unsigned char *out)
{
    int area = (2 * radius + 1) * (2 * radius + 1);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            int sum = 0;
            for (int dy = -radius; dy <= radius; dy++)
                for (int dx = -radius; dx <= radius; dx++)
                    sum += in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
            out[y * width + x] = (sum + area / 2) / area;
        }
}

int main(int argc, char **argv)
{
    int width = argc > 1 ? atoi(argv[1]) : 3840;
    int height = argc > 2 ? atoi(argv[2]) : 2160;
    int radius = argc > 3 ? atoi(argv[3]) : 6;
    if (width < 1 || width > 30000 || height < 1 || height > 30000 || radius < 0 || radius > 1000) {
        fprintf(stderr, "usage: blur [WIDTH [HEIGHT (1 to 30000) [RADIUS (0 to 1000)]]]\n");
        return 2;
    }
    unsigned char *image = malloc((size_t)width * height);
    unsigned char *blurred = malloc((size_t)width * height);
    if (!image || !blurred) {
        fprintf(stderr, "blur: out of memory\n");
        return 1;
    }

    draw_rings(width, height, image);
    for (int pass = 0; pass < 3; pass++) {
        blur(width, height, radius, image, blurred);
        unsigned char *swap = image;
        image = blurred;
        blurred = swap;
    }

    int histogram[BINS] = {0};
    for (int i = 0; i < width * height; i++)
        histogram[image[i] * BINS / 256]++;
    for (int bin = 0; bin < BINS; bin++)
        printf("grey %3d to %3d: %d pixels\n", bin * 256 / BINS, (bin + 1) * 256 / BINS - 1, histogram[bin]);

    free(image);
    free(blurred);
    return 0;
}
