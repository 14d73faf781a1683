/** \file
 * PyTorch's operators torch.ops.vicinal, for programs without Python. docs/torch-deploy.md has an example. */
#ifndef VICINAL_VICINAL_TORCH_H
#define VICINAL_VICINAL_TORCH_H

#ifdef __cplusplus
extern "C" {
#endif

/** Registers the operators with the PyTorch of this process, unless that has been done. Returns NULL, or why it cannot.
 * Loading the library after PyTorch does the same, but a linker drops a library of which nothing is called. */
const char* vicinal_torch_load(void); /* NOLINT(modernize-redundant-void-arg) */

#ifdef __cplusplus
}
#endif
#endif
