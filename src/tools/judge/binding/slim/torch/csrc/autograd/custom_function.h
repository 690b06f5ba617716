/* Bindings include it by habit. One that uses it is built with PyTorch's own headers. */
#pragma once
